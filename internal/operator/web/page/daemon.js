// The page's requests. Each is answered at once, so that any number of tabs can share the browser's few connections.

const SLOW_AFTER = 4000; // a request that takes longer gets a notice
const GIVE_UP_AFTER = 30000;

// Failure is a request that has brought nothing. Its kind is refused, missing, away, broken or unreachable.
class Failure extends Error {
  constructor(kind, machines = []) {
    super(kind);
    this.kind = kind;
    this.machines = machines;
  }
}

const failureKinds = { 401: "refused", 404: "missing", 500: "broken" };

async function failureOf(response) {
  const isFromDaemon = response.headers.get("Content-Type") === "application/json"; // a proxy may say 503 too
  if (response.status === 503 && isFromDaemon) {
    const { away } = await response.json();
    return new Failure("away", away);
  }
  return new Failure(failureKinds[response.status] ?? "unreachable");
}

// Daemon makes the requests of one view, until that is closed.
export class Daemon {
  #headers;
  #onFailure;
  #lifetime = new AbortController();

  // onFailure gets each Failure, and null whenever all is well.
  constructor(token, onFailure) {
    const asBytes = String.fromCharCode(...new TextEncoder().encode(token)); // a header holds bytes
    this.#headers = { Authorization: `Bearer ${asBytes}` };
    this.#onFailure = onFailure;
  }

  close() {
    this.#lifetime.abort();
  }

  get #isClosed() {
    return this.#lifetime.signal.aborted;
  }

  // get returns the answer, or null after a failure.
  async get(path, parameters) {
    const slow = setTimeout(() => this.#report(new Failure("unreachable")), SLOW_AFTER);
    try {
      const answer = await this.#fetch(`v1/console/${path}?${new URLSearchParams(parameters)}`);
      this.#report(null);
      return this.#isClosed ? null : answer;
    } catch (error) {
      this.#report(error instanceof Failure ? error : new Failure("unreachable"));
      return null;
    } finally {
      clearTimeout(slow);
    }
  }

  // repeat calls step again and again, while the tab can be seen. Each call returns the pause before the next.
  async repeat(step) {
    while (!this.#isClosed) {
      const pause = await step();
      await new Promise((resolve) => setTimeout(resolve, pause));
      await untilVisible();
    }
  }

  async #fetch(url) {
    const response = await fetch(url, { headers: this.#headers, signal: AbortSignal.timeout(GIVE_UP_AFTER) });
    if (!response.ok) throw await failureOf(response);
    return response.json();
  }

  #report(failure) {
    if (!this.#isClosed) this.#onFailure(failure);
  }
}

async function untilVisible() {
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}
