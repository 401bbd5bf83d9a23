// What build.js lets the page import, besides scripts.
declare module "*.css";

declare module "*.sql" {
  const text: string;
  export default text;
}
