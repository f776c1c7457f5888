import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { accounts } from "./routes/accounts";
import { admin } from "./routes/admin";
import { classes } from "./routes/classes";

const app = new Hono().basePath("/api").route("/", accounts).route("/classes", classes).route("/admin", admin);

app.notFound((c) => c.json({ error: "There is nothing at this address." }, 404));

app.onError((error, c) => {
  if (error instanceof HTTPException) return c.json({ error: error.message }, error.status);
  console.error(error);
  return c.json({ error: "Something went wrong on our side." }, 500);
});

export default app;
