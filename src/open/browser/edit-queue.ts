import { messageOf } from "../../base/errors.js";
import { about, Refused } from "../../review/browser/api.js";
import type { Edit, Status } from "../types.js";
import { callOpenApi } from "./api.js";

const KEY = `${about.id}/edits`;
const RETRY_MS = 2000;

const stored = (): Edit[] => JSON.parse(localStorage.getItem(KEY) ?? "[]");

export const unsavedEdits = (): number => stored().length;

/** Keeps edits in the browser's storage until the server has saved or refused them. */
export class EditQueue {
  /** Why the last edit was refused. */
  refusal?: string;
  private retry?: number;

  constructor(private readonly onChange: (status?: Status) => void) {
    void this.send();
  }

  add(...edits: Edit[]): void {
    localStorage.setItem(KEY, JSON.stringify([...stored(), ...edits]));
    this.dismiss();
    void this.send();
  }

  dismiss(): void {
    this.refusal = undefined;
    this.onChange();
  }

  private async send(): Promise<void> {
    clearTimeout(this.retry);
    await navigator.locks
      .request(KEY, async () => {
        for (let [edit] = stored(); edit; [edit] = stored()) await this.sendOne(edit);
      })
      .catch(() => {
        this.retry = setTimeout(() => this.send(), RETRY_MS);
      });
  }

  private async sendOne(edit: Edit): Promise<void> {
    const status = await callOpenApi("edit", edit, { keepalive: edit.kind !== "replace" }).catch((error) => {
      if (!(error instanceof Refused)) throw error;
      this.refusal = messageOf(error);
      return undefined;
    });
    localStorage.setItem(KEY, JSON.stringify(stored().slice(1)));
    this.onChange(status);
  }
}
