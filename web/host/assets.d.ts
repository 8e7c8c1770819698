/** The bundler hands a style sheet over as text. */
declare module "*.css" {
  const text: string;
  export default text;
}

/** And a picture as a data URL. */
declare module "*.svg" {
  const url: string;
  export default url;
}
