import { expect, test } from "vitest";
import { findSecrets } from "../../src/syntax/secrets.ts";

const random = (length) => "9F8E7D6C5B4A3928".repeat(3).slice(0, length);

// A pattern runs only if the text has one of its hints, so each spelling needs a case.
test.each([
  ["a private key", `-----BEGIN RSA PRIVATE KEY-----\n${random(40)}`],
  ...["AKIA", "ASIA"].map((start) => ["an AWS key id", start + random(16)]),
  ...["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"].map((start) => ["a GitHub token", start + random(40)]),
  ["a GitLab token", `glpat-${random(20)}`],
  ["a Slack token", `xoxb-${random(20)}`],
  ["an Anthropic key", `sk-ant-${random(24)}`],
  ...["sk-", "sk-proj-"].map((start) => ["an OpenAI key", start + random(32)]),
  ...["sk_live_", "rk_live_"].map((start) => ["a Stripe key", start + random(20)]),
  ["a Google key", `AIza${random(35)}`],
  ["an npm token", `npm_${random(36)}`],
  ["a bearer token", `Bearer ${random(24)}`],
  ["a password in a URL", "db://app:hunter2@db"],
  ["a credential", `APP_KEY=${random(24)}`],
])("%s is found in a sentence (case %#)", (what, text) => {
  expect(findSecrets(`Use ${text} here.`).map((secret) => secret.what)).toEqual([what]);
});
