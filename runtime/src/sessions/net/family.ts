// `fetch` and all that it takes are Node's, so that each accepts the others. Here they meet jsdom's forms and events.
import { Blob, File } from "node:buffer";
import { define, defineLazily, kit } from "../kit";
import {
  AbortController,
  AbortSignal,
  FormData,
  Headers,
  Request,
  Response,
  URL,
  URLSearchParams,
} from "../node-classes";
import type { Page } from "../page";

export function addFamily({ window }: Page): void {
  const own: typeof globalThis = Reflect.get(window, kit.CLASSES);
  kit.bridgeSignals(own);
  define(window, { Blob, File, URL, URLSearchParams, AbortController, AbortSignal, Headers, Response });
  defineLazily(window, {
    FileReader: () => readerOf(own),
    Request: () =>
      new Proxy(Request, {
        construct: (target, [input, init], newTarget) =>
          Reflect.construct(
            target,
            [input instanceof target ? input : new URL(input, window.document.baseURI), init],
            newTarget,
          ),
      }),
    FormData: () =>
      new Proxy(FormData, {
        construct(target, [form, submitter], newTarget) {
          const data: FormData = Reflect.construct(target, [], newTarget);
          if (form) fill(data, form, new own.FormData(form, submitter ?? undefined));
          return data;
        },
      }),
  });
}

/** jsdom's reader takes only jsdom's blobs. */
function readerOf({ FileReader, Blob: OwnBlob }: typeof globalThis): unknown {
  for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer", "readAsBinaryString"] as const) {
    const read = FileReader.prototype[name] as (blob: unknown, encoding?: string) => void;
    FileReader.prototype[name] = function (this: FileReader, blob: globalThis.Blob, encoding?: string) {
      void blob.arrayBuffer().then((bytes) => read.call(this, new OwnBlob([bytes], { type: blob.type }), encoding));
    };
  }
  return FileReader;
}

/** jsdom knows which fields a form sends, but not of the files that were chosen, which are Node's. */
function fill(data: FormData, form: HTMLFormElement, fields: FormData): void {
  const pickers = [...form.elements].filter((it) => (it as HTMLInputElement).type === "file") as HTMLInputElement[];
  for (const [name, value] of fields) {
    if (typeof value === "string") data.append(name, value);
    else {
      const [picker] = pickers.splice(
        pickers.findIndex((it) => it.name === name),
        1,
      );
      const none = new File([], "", { type: "application/octet-stream" }) as globalThis.File;
      for (const file of picker.files?.length ? Array.from(picker.files) : [none]) data.append(name, file);
    }
  }
}
