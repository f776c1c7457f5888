import { createApp } from "vue";
import { createRouter, createWebHistory, RouterView } from "vue-router";
import Home from "./Home.vue";

const routes = [
  { path: "/", component: Home },
  { path: "/lists/:shop", component: () => import("./List.vue"), props: true },
];

createApp(RouterView)
  .use(createRouter({ history: createWebHistory(), routes }))
  .mount("#root");
