import { byId, element, fill, node } from "./dom";
import { message } from "./messages";

let dismiss = (): void => undefined;

/** Asks a question in a dialog. There is no answer if the user cancels, or if another question takes its place. */
export function ask<Answer extends string>(
  { title, text }: { title: string; text: string },
  answers: Answer[],
): Promise<Answer | undefined> {
  const dialog = byId("question", HTMLDialogElement);
  dismiss();
  return new Promise((resolve) => {
    fill(node("question-title"), title);
    fill(node("question-text"), ...message(text));
    fill(
      node("question-answers"),
      ...answers.map((answer) => element("button", { onclick: () => resolve(answer) }, answer)),
    );
    dismiss = () => resolve(undefined);
    // The event comes late, by when the next question may be open.
    dialog.onclose = () => {
      if (!dialog.open) dismiss();
    };
    dialog.showModal();
  });
}
