import type { Environment } from "../base/http.js";
import { unlessAborted } from "../base/waiting.js";
import { createLocalModel, type LocalModel, type LocalModelOptions } from "../models/local/index.js";
import type { Model } from "../models/model.js";
import type { Terminal } from "./terminal/terminal.js";

const MEGABYTE = 1_000_000;
const DOWNLOAD_QUESTION =
  "No model is named in llm.provider, OPENAI_API_KEY or OPENAI_BASE_URL. Download the local model (3.4 GB)?";

/** The local models of one process. Each is loaded once, and its download outlives the run that began it. */
export class LocalModels {
  private readonly models = new Map<string | undefined, LocalModel>();
  private preparing?: Promise<void>;
  private hasDownloaded = false;

  constructor(
    private readonly terminal: Terminal,
    private readonly signal: AbortSignal,
    private readonly create = createLocalModel,
  ) {}

  /** Without `mayDownload`, a model that is not in the cache is downloaded only after a yes. */
  get(name: string | undefined, env: Environment, mayDownload: boolean): Model {
    const model = this.models.get(name) ?? this.create(name, { env, onDownload: this.showDownload });
    this.models.set(name, model);
    return { ...model, prepare: (callSignal) => unlessAborted(this.prepare(model, mayDownload), callSignal) };
  }

  /** Waits for a download that is under way, and tells whether there has been one since this was last asked. */
  async finishDownload(): Promise<boolean> {
    if (!this.hasDownloaded) return false;
    await this.preparing;
    this.hasDownloaded = false;
    return true;
  }

  async close(): Promise<void> {
    await Promise.all([...this.models.values()].map((model) => model.close()));
  }

  private async prepare(model: LocalModel, mayDownload: boolean): Promise<void> {
    if (!mayDownload && model.needsDownload()) await this.terminal.confirm(DOWNLOAD_QUESTION, false);
    this.preparing = model.prepare?.(this.signal);
    await this.preparing;
    if (this.hasDownloaded) this.terminal.endProgress();
  }

  private readonly showDownload: LocalModelOptions["onDownload"] = ({ label, done, total }) => {
    this.hasDownloaded = true;
    if (total < MEGABYTE) this.terminal.progress(label, done, total, "steps");
    else this.terminal.progress(label, Math.round(done / MEGABYTE), Math.round(total / MEGABYTE), "MB");
  };
}
