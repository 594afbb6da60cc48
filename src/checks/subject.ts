// moved
export * from "./project.ts";
export {
  type CheckedFile as Subject,
  checkedFilesByPath as subjectsByPath,
  type LocatedFile as Located,
  memoize as once,
  memoizePerFile as oncePerSubject,
} from "./project.ts";
