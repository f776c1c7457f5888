export default { server: "./server.ts" };
