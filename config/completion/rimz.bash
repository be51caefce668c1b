_rimz() {
  local kind line
  COMPREPLY=()
  {
    read -r kind
    while IFS= read -r line; do COMPREPLY+=("$line"); done
  } < <(rimz __complete bash -- "${COMP_WORDS[@]:1:COMP_CWORD-1}" "${COMP_WORDS[COMP_CWORD]}" 2>/dev/null)
  if [[ $kind == paths ]]; then compopt -o default 2>/dev/null; fi
  return 0
}
complete -F _rimz rimz
