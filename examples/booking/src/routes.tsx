import type { RouteObject } from "react-router";
import * as api from "./api";
import { Layout } from "./components/Layout";
import { Admin } from "./pages/Admin";
import { Classes } from "./pages/Classes";
import { Problem } from "./pages/Problem";
import { SignIn } from "./pages/SignIn";

export const routes: RouteObject[] = [
  {
    Component: Layout,
    loader: api.currentMember,
    ErrorBoundary: Problem,
    hydrateFallbackElement: <p className="p-10 text-center text-stone-500">Loading…</p>,
    children: [
      { path: "/", Component: Classes, loader: api.listClasses, ErrorBoundary: Problem },
      { path: "/admin", Component: Admin, loader: api.listRegisters, ErrorBoundary: Problem },
      { path: "/sign-in", Component: SignIn },
    ],
  },
];
