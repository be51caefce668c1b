// Each real CLI: its package, and the home of a user who has signed in, trusts the main checkout and has changed no permission.
import { join } from "node:path";

const KEY = "sk-mock-0000000000000000000000";
const clearWith = (command, sign) => async (stage) => {
  await stage.enter("a", command);
  await stage.shows("a", sign);
};
/** Whatever has scrolled by, a cleared screen shows none of it. */
const CLEARED = /^(?![^]*about pears)/;
const json = JSON.stringify;

export const CLIS = {
  claude: {
    package: "@anthropic-ai/claude-code",
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: KEY }),
    files: (url, repo) => ({
      ".claude.json": json({ hasCompletedOnboarding: true, projects: { [repo]: { hasTrustDialogAccepted: true } } }),
    }),
    // It connects its servers while the first turn begins, and tells the model that this waits for them.
    awaitTools: [{ call: /^ToolSearch$/, input: { query: "rimz" } }],
    clear: clearWith("/clear", CLEARED),
    write: (folder, name) => ({ call: /^Write$/, input: { file_path: join(folder, name), content: "text\n" } }),
  },
  codex: {
    package: "@openai/codex",
    env: () => ({ OPENAI_API_KEY: KEY }),
    files: (url, repo) => ({
      ".codex/config.toml": `model_provider = "mock"
model = "mock-model"
model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "OPENAI_API_KEY" }
projects.${json(repo)}.trust_level = "trusted"
`,
    }),
    keepsInstructions: true,
    clear: clearWith("/clear", CLEARED),
    write: (folder, name) => ({ call: /exec_command$/, input: { cmd: `echo text > ${name}` } }),
  },
  gemini: {
    package: "@google/gemini-cli",
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_MODEL: "gemini-2.5-pro" }),
    files: (url, repo) => ({
      ".gemini/settings.json": json({ security: { auth: { selectedType: "gemini-api-key" } } }),
      ".gemini/trustedFolders.json": json({ [`${repo}-worktrees`]: "TRUST_FOLDER" }),
    }),
    keepsInstructions: true,
    asksToWrite: true,
    write: (folder, name) => ({ call: /^write_file$/, input: { file_path: join(folder, name), content: "text\n" } }),
  },
  opencode: {
    package: "opencode-ai",
    // With no registry, its first start would retry the install of its plugin package for a minute.
    env: () => ({ npm_config_fetch_retries: "0" }),
    files: (url) => ({
      ".config/opencode/opencode.json": json({
        $schema: "https://opencode.ai/config.json",
        model: "anthropic/mock-model",
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: KEY }, models: { "mock-model": {} } } },
      }),
    }),
    cancelsOnSecondKey: true,
    clear: clearWith("/new", CLEARED),
    write: (folder, name) => ({ call: /^write$/, input: { filePath: join(folder, name), content: "text\n" } }),
  },
  copilot: {
    package: "@github/copilot",
    env: (url) => ({
      COPILOT_OFFLINE: "true",
      COPILOT_PROVIDER_TYPE: "anthropic",
      COPILOT_PROVIDER_BASE_URL: url,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: "claude-sonnet-4.5",
    }),
    files: (url, repo) => ({ ".copilot/config.json": json({ trustedFolders: [repo] }) }),
    asksToWrite: true,
    reportsNoStatus: true,
    cancel: "\x03",
    write: (folder, name) => ({ call: /^create$/, input: { path: join(folder, name), file_text: "text\n" } }),
  },
  qwen: {
    package: "@qwen-code/qwen-code",
    node: 22,
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, ANTHROPIC_MODEL: "mock-model" }),
    files: () => ({ ".qwen/settings.json": json({ security: { auth: { selectedType: "anthropic" } } }) }),
    write: (folder, name) => ({ call: /^write_file$/, input: { file_path: join(folder, name), content: "text\n" } }),
  },
  pi: {
    package: "@earendil-works/pi-coding-agent",
    node: 22,
    env: () => ({ PI_OFFLINE: "1" }),
    files: (url) => ({
      ".pi/agent/models.json": json({
        providers: { mock: { baseUrl: url, api: "anthropic-messages", apiKey: KEY, models: [{ id: "mock-model" }] } },
      }),
      ".pi/agent/settings.json": json({ defaultProvider: "mock", defaultModel: "mock-model" }),
    }),
    clear: clearWith("/new", CLEARED),
    write: (folder, name) => ({ call: /^write$/, input: { path: name, content: "text\n" } }),
  },
};
