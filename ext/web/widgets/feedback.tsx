import type { Live } from "../world/polling.ts";

export function Failure({ message }: { message?: string }) {
  return message ? (
    <p class="failure" role="alert">
      {message}
    </p>
  ) : null;
}

export function Waiting({ label }: { label: string }) {
  return (
    <p class="waiting" role="status">
      <span class="spinner" /> {label}…
    </p>
  );
}

/** What to show in place of a value that has failed, or has yet to come. */
export function Pending({ live }: { live: Live<unknown> }) {
  if (live.error) return <Failure message={live.error} />;
  return live.value === undefined ? <Waiting label="Reading" /> : null;
}
