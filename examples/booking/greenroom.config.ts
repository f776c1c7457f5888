export default { server: "./server/app.ts", session: "./test/sign-in.ts" };
