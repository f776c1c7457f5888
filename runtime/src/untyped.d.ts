declare module "@oxc-project/runtime/helpers/*";
