// The part of promptfoo that the provider uses, so that checking its types needs no install.
declare module "promptfoo" {
  interface Completion {
    choices: { message: { role: string; content: string | null } }[];
    usage: { prompt_tokens: number; completion_tokens: number; total_tokens: number };
  }
  export const cache: {
    fetchWithCache(url: string, options: object, timeoutMs: number): Promise<{ data: Completion }>;
  };
}
