import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Vitest starts the largest files first. This one is small, but takes a third of its suite's time. */
const SLOWEST = "test/clients/claims.test.ts";

class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (moduleId.endsWith(SLOWEST) ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

const suite = (name: string, include: string[], exclude: string[], testTimeout: number, retry = 0) => ({
  test: {
    name,
    include,
    exclude,
    testTimeout,
    hookTimeout: testTimeout,
    retry,
    setupFiles: "test/support/event-loop.ts",
  },
});

export default defineConfig({
  test: {
    // The default leaves a core free, but the tests spend much of their time waiting for other processes.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: SlowestFirst },
    globalSetup: "test/support/build.ts",
    projects: [
      suite("unit", ["test/**/*.test.ts"], ["test/{clients,vscode,corpus,package,platforms}/**"], 120_000),
      // The clients are other people's programs, with time limits of their own that a busy machine can pass.
      suite("clients", ["test/clients/**/*.test.ts"], [], 300_000, 1),
      suite("vscode", ["test/vscode/**/*.test.ts"], [], 600_000, 1),
      suite("platforms", ["test/platforms/**/*.test.ts"], [], 600_000, 1),
      suite("corpus", ["test/corpus/**/*.test.ts"], [], 300_000),
      suite("package", ["test/package/**/*.test.ts"], [], 600_000),
    ],
  },
});
