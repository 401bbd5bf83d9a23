// Downloading a snapshot, and uploading one.
import { bytesOf } from "../../wasm/reply.ts";
import { attempt, request } from "./client.ts";
import { currentTick } from "./playback.ts";
import { selection } from "./selection.ts";

export const download = () =>
  attempt("Saving a snapshot", async () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([bytesOf(await request("save", ""))]));
    link.download = `world-${currentTick.peek()}.db`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });

export const upload = (file: File, onLoaded?: (file: File) => void) =>
  attempt(`Opening ${file.name}`, async () => {
    bytesOf(await request("load", await file.arrayBuffer()));
    selection.value = undefined;
    onLoaded?.(file);
  });
