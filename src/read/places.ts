// moved
export * from "./classify.ts";
export { locationsOf as placesOf, type NativeLocation as Place } from "./classify.ts";
