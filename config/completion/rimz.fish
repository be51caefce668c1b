function __rimz_complete
    set -l before (commandline --tokenize --cut-at-cursor --current-process)
    set -l current (commandline --cut-at-cursor --current-token)
    set -l answer (rimz __complete fish -- (string escape -- $before)[2..] "$current" 2>/dev/null)
    if test "$answer[1]" = paths
        __fish_complete_path "$current"
    else
        string join -- \n $answer[2..]
    end
end
complete --command rimz --erase
complete --command rimz --no-files --arguments '(__rimz_complete)'
