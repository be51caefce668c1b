#compdef rimz
_rimz() {
  local -a answer candidates
  answer=("${(@f)$(rimz __complete zsh -- "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  if [[ $answer[1] == paths ]]; then
    compset -P '--*='
    _files
    return
  fi
  # _describe takes VALUE:DESCRIPTION.
  candidates=("${(@)${(@)answer[2,-1]//:/\\:}/$'\t'/:}")
  _describe rimz candidates
}

if [[ $funcstack[1] == _rimz ]]; then
  _rimz "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
  compdef _rimz rimz
fi
