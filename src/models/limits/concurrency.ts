const FIRST_LIMIT = 16;
/** Successes between raises, once a raise has been throttled. */
const SUCCESSES_PER_RAISE = { least: 8, most: 128 };
/** Where a refused request must wait for long, trying a raise costs more, and is done this many times less often. */
const COSTLY_RAISE_FACTOR = 8;
/** A raise is tested on this many requests. With more, a stray 429 would often fail it. */
const TRIAL_REQUESTS = 3;

/** Which raise a request puts to the test, or 0. */
export type TrialId = number;

/**
 * Finds how many requests the provider admits at once. The limit grows by one after a run of successes, and a 429
 * drops it to the number still in flight. That run doubles when a raise is throttled and halves when one holds.
 */
export class ConcurrencyFinder {
  limit: number;
  private successesPerRaise = 1;
  private successes = 0;
  private raises = 0;
  private lastTested = 0;
  private trialRequestsLeft = 0;
  /** Successes that the limit still needs since it was raised, before it is more than a guess. */
  private unproven: number;
  /** The limit when a request last succeeded. */
  private workingLimit: number;

  constructor(private readonly most: number) {
    this.limit = Math.min(FIRST_LIMIT, most);
    this.workingLimit = this.limit;
    this.unproven = this.limit;
  }

  /** A 429 for a request sent now would say no more than that the guess was too high. */
  get isGuessing(): boolean {
    return this.unproven > 0;
  }

  /** `inFlight` includes this request. Only one that fills the limit can show whether a raise holds. */
  sent(inFlight: number): TrialId {
    return inFlight >= this.limit && this.trialRequestsLeft-- > 0 ? this.raises : 0;
  }

  succeeded(trial: TrialId): void {
    if (trial > this.lastTested) {
      this.lastTested = trial;
      this.successesPerRaise = Math.ceil(this.successesPerRaise / 2);
    }
    this.unproven -= 1;
    this.workingLimit = Math.max(this.limit, this.workingLimit - 1);
    const awaitsTest = this.successesPerRaise > 1 && this.raises > this.lastTested;
    if (++this.successes < this.successesPerRaise || awaitsTest || this.limit >= this.most) return;
    this.successes = 0;
    this.limit += 1;
    this.unproven = this.limit;
    this.raises += 1;
    this.trialRequestsLeft = TRIAL_REQUESTS;
  }

  /** Any other failure shows nothing, so another request takes its place in the trial. */
  failed(trial: TrialId): void {
    if (trial > this.lastTested) this.trialRequestsLeft = Math.max(this.trialRequestsLeft, 1);
  }

  throttled(trial: TrialId, stillInFlight: number, isCostly: boolean): void {
    this.limit = Math.max(1, Math.min(this.limit, stillInFlight));
    this.unproven = 0;
    const isFirstGuess = this.raises === 0 && this.successesPerRaise === 1;
    if (trial > this.lastTested || isFirstGuess) {
      const factor = isCostly ? COSTLY_RAISE_FACTOR : 1;
      this.lastTested = this.raises;
      this.successes = 0;
      this.successesPerRaise = Math.min(
        Math.max(this.successesPerRaise * 2, SUCCESSES_PER_RAISE.least * factor),
        SUCCESSES_PER_RAISE.most * factor,
      );
    }
    // Far fewer are admitted than just now: a passing burst, which says nothing about the lasting limit.
    if (stillInFlight * 4 < this.workingLimit) this.successesPerRaise = 1;
  }
}
