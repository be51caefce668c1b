# The image that `--isolation docker` runs a tree's programs in. Make a copy to edit with `rimz template init NAME`.
#
# rimz needs sh, git, grep, sleep and node in it. Programs run as the host's user on a read-only root, so install
# everything here, outside any home folder.
FROM node:22-bookworm

RUN apt-get update \
  && apt-get install -y --no-install-recommends git-lfs jq less python3-venv ripgrep vim \
  && rm -rf /var/lib/apt/lists/*

RUN npm install --global @anthropic-ai/claude-code @openai/codex @google/gemini-cli opencode-ai \
  && npm cache clean --force
