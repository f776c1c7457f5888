// Stands in a browser for the parts of the worker that sessions' code is handed, and for Node's `path`.
import { Instance } from "../loader/instance";

export const __gr = {
  Instance,
  errorOf: ({ message }: { message: string }) => new Error(message),
  nodeClasses: () => window,
  reading() {},
};

export const basename = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
