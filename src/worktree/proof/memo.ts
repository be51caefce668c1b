import { setImmediate as nextTurn } from "node:timers/promises";

/** Computes each answer once. The arguments are ids and refs, which hold no spaces. */
export function memoize<Keys extends string[], T>(compute: (...keys: Keys) => T): (...keys: Keys) => T {
  const answers = new Map<string, { value: T }>();
  return (...keys) => {
    const key = keys.join(" ");
    const answer = answers.get(key) ?? { value: compute(...keys) };
    answers.set(key, answer);
    return answer.value;
  };
}

/**
 * Answers the questions that pile up meanwhile with one call, since starting git costs more than most answers.
 * When a call fails, its halves are asked again, so that one unreadable object fails only its own question.
 */
export function batched<T>(answerAll: (questions: string[]) => Promise<T[]>): (question: string) => Promise<T> {
  type Waiter = { question: string; resolve: (answer: T) => void; reject: (error: unknown) => void };
  const waiting: Waiter[] = [];
  let draining: Promise<void> | undefined;

  async function answer(waiters: Waiter[], splitsLeft: number): Promise<void> {
    try {
      const answers = await answerAll(waiters.map(({ question }) => question));
      if (answers.length !== waiters.length) throw new Error("git answered only some of the questions");
      answers.forEach((value, index) => waiters[index]?.resolve(value));
    } catch (error) {
      if (waiters.length === 1 || splitsLeft === 0) return waiters.forEach(({ reject }) => reject(error));
      await answer(waiters.splice(0, waiters.length >> 1), splitsLeft - 1);
      await answer(waiters, splitsLeft - 1);
    }
  }

  async function drain(): Promise<void> {
    await nextTurn();
    while (waiting.length > 0) await answer(waiting.splice(0), 6);
    draining = undefined;
  }

  return (question) =>
    new Promise((resolve, reject) => {
      waiting.push({ question, resolve, reject });
      draining ??= drain();
    });
}
