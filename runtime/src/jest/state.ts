// What Jest's API remembers while one unit runs.
import type { ModuleMocker } from "jest-mock";
import { library } from "../loader/library";
import { unit } from "../worker/unit";

/** Something declared, to be handed to the runner once the whole file has been read. */
export type Entry = () => void;

export class JestState {
  readonly entries: Entry[] = [];
  /** The entries of the `describe` whose function is running. */
  open = this.entries;
  private ownMocker?: ModuleMocker;

  get mocker(): ModuleMocker {
    return (this.ownMocker ??= new (library("jest-mock").ModuleMocker)(globalThis));
  }

  get usedMocker(): ModuleMocker | undefined {
    return this.ownMocker;
  }
}

export const state = (): JestState => (unit.jest ??= new JestState());
