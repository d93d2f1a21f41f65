/**
 * An action takes along the questions that the table and the flame graph will ask after it. So it
 * needs one round trip, and they are drawn once.
 */

import { useLayoutEffect } from "preact/hooks";
import type { Action, Screen, Session } from "../../pkg/callscope";
import type { QuestionAhead } from "../worker/messages";

/** The last question of each pane that is shown. */
const standing = new Map<QuestionAhead, (action: Action) => boolean>();
const answered = new WeakMap<Screen, Map<string, unknown>>();

export function questionsAfter(action: Action): QuestionAhead[] {
  return [...standing].filter(([, follows]) => follows(action)).map(([question]) => question);
}

export function keepAnswers(screen: Screen, questions: QuestionAhead[], answers: unknown[]): void {
  answered.set(screen, new Map(questions.map((own, at) => [JSON.stringify(own), answers[at]])));
}

/** The answer, if it came with `screen`. It delays the actions that it `follows`. */
export function useAnswerAhead<Method extends QuestionAhead["method"]>(
  screen: Screen,
  question: { method: Method; args: Parameters<Session[Method]> },
  follows: (action: Action) => boolean,
): ReturnType<Session[Method]> | undefined {
  const key = JSON.stringify(question);
  useLayoutEffect(() => {
    standing.set(question, follows);
    return () => standing.delete(question);
  }, [key]);
  return answered.get(screen)?.get(key) as ReturnType<Session[Method]> | undefined;
}
