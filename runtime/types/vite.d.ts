export interface Options {
  /** Whether `vite build` needs every test to pass. The default is true. */
  gate?: boolean;
  /** Whether `vite dev` runs tests on each save, and shows red ones in its overlay. The default is true. */
  overlay?: boolean;
}

/** Makes tests part of the build, and keeps them out of the bundle. */
export default function greenroom(options?: Options): { name: string }[];
export { greenroom };
