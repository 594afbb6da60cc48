// moved
export { projectRoot as lintRoot } from "../../source/root.ts";
export {
  homeInput as homeGround,
  type LintInput as Ground,
  openInput as openGround,
  projectInput as groundAt,
} from "./project.ts";
