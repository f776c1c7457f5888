// What compiled code tells sessions of the names that it declares.

/** The engine numbers these alike. */
export const enum BindingKind {
  State,
  Derived,
  Plain,
  /** A function whose result is the value. */
  Formula,
}

export type Binding = [name: string, kind: BindingKind, get: () => unknown];
