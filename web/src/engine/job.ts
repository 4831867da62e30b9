import { Progress } from "../ui/notices";
import { Engine } from "./engine";

/** Long work in a worker of its own, with a row that shows its progress and can cancel it. */
export class Job {
  readonly engine = new Engine();
  isEnded = false;
  private readonly progress: Progress;

  constructor(steps: number, onCancel: () => void) {
    this.progress = new Progress(steps, () => {
      this.end();
      onCancel();
    });
  }

  step(label: string): void {
    this.progress.step(label);
  }

  end(): void {
    this.isEnded = true;
    this.engine.close();
    this.progress.end();
  }

  /** Ends the job, and leaves its worker running. */
  keepEngine(): void {
    this.progress.end();
  }
}
