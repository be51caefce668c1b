// The model APIs that the CLIs speak, as far as a scripted turn needs them. `read` gives a request one common shape,
// and `events` streams a reply, which is `{ text }` or `{ tool, input }`.
import { randomUUID } from "node:crypto";

const partsOf = (content) => (typeof content === "string" ? [{ text: content }] : (content ?? []));
const newId = (prefix) => `${prefix}_${randomUUID().replaceAll("-", "")}`;

const anthropic = {
  path: /\/messages(\?|$)/,
  read: ({ tools = [], messages }) => ({
    tools,
    inputs: messages
      .filter(({ role }) => role === "user")
      .flatMap(({ content }) => partsOf(content))
      .map((part) => (part.type === "tool_result" ? { result: JSON.stringify(part.content) } : part)),
  }),
  events({ text, tool, input }, { model }) {
    const usage = { input_tokens: 10, output_tokens: 1 };
    const [block, delta] = tool
      ? [
          { type: "tool_use", id: newId("toolu"), name: tool.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    return [
      {
        type: "message_start",
        message: { id: newId("msg"), type: "message", role: "assistant", model, content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const openai = {
  path: /\/responses$/,
  read: ({ tools = [], input }) => ({
    tools: [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap(
      (tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? tool,
    ),
    inputs: input.flatMap((item) => {
      if (item.type?.endsWith("call_output")) return { result: JSON.stringify(item.output) };
      return item.role === "user" ? partsOf(item.content) : [];
    }),
  }),
  events({ text, tool, input }) {
    const item = tool
      ? {
          type: "function_call",
          call_id: newId("call"),
          name: tool.name,
          namespace: tool.namespace,
          arguments: JSON.stringify(input),
        }
      : { type: "message", id: newId("msg"), role: "assistant", content: [{ type: "output_text", text }] };
    const response = { id: newId("resp"), usage: { input_tokens: 10, output_tokens: 1, total_tokens: 11 } };
    return [
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response },
    ];
  },
};

const google = {
  path: /:streamGenerateContent/,
  read: ({ tools = [], contents }) => ({
    tools: tools.flatMap((tool) => tool.functionDeclarations ?? []),
    inputs: contents
      .filter(({ role }) => role === "user")
      .flatMap(({ parts }) => parts)
      .map((part) => (part.functionResponse ? { result: JSON.stringify(part.functionResponse) } : part)),
  }),
  events({ text, tool, input }) {
    const parts = [tool ? { functionCall: { name: tool.name, args: input } } : { text }];
    const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 1, totalTokenCount: 11 };
    return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }];
  },
};

export const DIALECTS = [anthropic, openai, google];
