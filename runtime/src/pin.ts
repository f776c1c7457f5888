// Loaded by each Node process of a `migrate` command. It keeps the variables that lead to the template as they are,
// since a `.env` file that overrode them would have the command migrate the developer's own database.
const pinned = new Set<string | symbol>(process.env.GREENROOM_PINNED?.split(","));

process.env = new Proxy(process.env, {
  set: (env, name, value) => pinned.has(name) || Reflect.set(env, name, value),
});
