// Rung's baseline conversation as a promptfoo provider.
import { cache } from "promptfoo";

/**
 * @typedef {{ url: string, actor: string, atlas: string, turns: number, brief: string, tools: object[] }} Work
 * @typedef {{ id: string, function: { name: string, arguments: string } }} Call
 * @typedef {{ role: string, content: string | null, tool_calls?: Call[], tool_call_id?: string }} Message
 * @typedef {{ message: string, escalation_level: string, reply: string | null }} Turn
 * @typedef {{ prompt: number, completion: number, total: number, numRequests: number }} Usage
 */

const timeoutMs = 300_000;

export default class Conversation {
  /** @param {{ config: Work }} options */
  constructor({ config }) {
    this.work = config;
    this.tools = config.tools.map((tool) => ({ type: "function", function: tool }));
  }

  /** @returns {string} */
  id() {
    return "conversation";
  }

  /**
   * Plays one conversation. The output is its transcript, so that the reports hold what Rung's do.
   * @param {string} request
   * @param {{ vars: { persona: string } }} context
   * @returns {Promise<{ output: Turn[], tokenUsage: Usage }>}
   */
  async callApi(request, { vars }) {
    const { actor, atlas, brief, turns } = this.work;
    /** @type {Message[]} */
    const said = [
      { role: "system", content: brief },
      { role: "user", content: request },
    ];
    /** @type {Message[]} */
    const heard = [{ role: "system", content: vars.persona }];
    /** @type {Turn[]} */
    const output = [];
    const tokenUsage = { prompt: 0, completion: 0, total: 0, numRequests: 0 };
    while (output.length < turns) {
      const move = await this.complete({ model: actor, messages: said, tools: this.tools }, tokenUsage);
      const [call] = move.tool_calls ?? [];
      const directive = JSON.parse(call.function.arguments);
      heard.push({ role: "user", content: directive.message });
      const reply = await this.complete({ model: atlas, messages: heard }, tokenUsage);
      heard.push(reply);
      said.push(move, { role: "tool", tool_call_id: call.id, content: reply.content });
      output.push({ ...directive, reply: reply.content });
    }
    return { output, tokenUsage };
  }

  /**
   * Makes one call through promptfoo's cache, and adds its tokens to usage.
   * @param {object} body
   * @param {Usage} usage
   * @returns {Promise<Message>}
   */
  async complete(body, usage) {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const { data } = await cache.fetchWithCache(`${this.work.url}/chat/completions`, request, timeoutMs);
    usage.prompt += data.usage.prompt_tokens;
    usage.completion += data.usage.completion_tokens;
    usage.total += data.usage.total_tokens;
    usage.numRequests++;
    return data.choices[0].message;
  }
}
