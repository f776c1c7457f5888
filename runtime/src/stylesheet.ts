// The languages of stylesheets that Vite knows.

export const STYLESHEET = /\.(css|less|sass|scss|styl|stylus|pcss|postcss|sss)$/;
