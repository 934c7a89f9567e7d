// The package's main file is not a valid ES module, so its other build is imported. That one has no types of its own.
declare module 'wgsl_reflect/wgsl_reflect.module.js' {
  export * from 'wgsl_reflect';
}
