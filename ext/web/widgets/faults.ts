// Finding the place in some SQL that an error is about.
import { SqlError } from "../../wasm/reply.ts";
import { messageOf } from "../world/client.ts";

export interface Fault {
  message: string;
  from: number;
  to: number;
}

function startOfLine(text: string, line: number): number {
  return text.split("\n", line - 1).reduce((start, before) => start + before.length + 1, 0);
}

function characterAtByte(text: string, offset: number): number {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(new TextEncoder().encode(text).subarray(0, offset))
    .length;
}

/** `wasSent` says that the text was the whole request, and not a value within one. */
export function faultIn(text: string, error: unknown, wasSent: boolean): Fault {
  const message = messageOf(error);
  const line = /^ecs_define: line (\d+)/.exec(message)?.[1];
  const sentStart = wasSent && error instanceof SqlError ? characterAtByte(text, error.offset) : 0;
  const start = Math.min(line && !wasSent ? startOfLine(text, Number(line)) : sentStart, text.length);
  const named = /near "(.+)": syntax error|no such \w+: ([^\s;]+)|no column named (\S+)/.exec(message);
  const word = named?.slice(1).find(Boolean);
  const found = word ? text.indexOf(word, start) : -1;
  if (word && found >= 0) return { message, from: found, to: found + word.length };
  const end = text.indexOf("\n", start);
  return { message, from: start, to: end < 0 ? text.length : end };
}
