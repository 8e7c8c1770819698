// Time and peak memory at Kubernetes' own ceiling, and at a tenth of it. Usage: run.js PROGRAM FOLDER

import { spawnSync } from "node:child_process";
import { createWriteStream, existsSync, mkdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { list, manifestOfJob, node, OBJECTS_OF_RUN, pod, rayJob, running } from "./dumps.js";

const [program, folder] = process.argv.slice(2);
const MANIFEST = "examples/production.yaml";
// Node cannot tell what a child used, and Python can.
const MEASURE = `
import resource, subprocess, sys
subprocess.run(sys.argv[1], shell=True, check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)`;

/**
 * Writes a dump, unless it is there from an earlier run.
 * @param {string} name
 * @param {"yaml" | "json"} format
 * @param {number} count
 * @param {(number: number) => object} item
 */
async function dump(name, format, count, item) {
  const file = join(folder, `${name}-${count}.${format}`);
  if (!existsSync(file)) {
    await pipeline(list(format, count, item), createWriteStream(`${file}.part`));
    renameSync(`${file}.part`, file);
  }
  return file;
}

/**
 * @param {string} work
 * @param {string} input
 * @param {string} command
 */
function measure(work, input, command) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync("python3", ["-c", MEASURE, command], { encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  const [size, peak] = [statSync(input).size / 1e6, (Number(stdout) * 1024) / 1e6].map(Math.round);
  console.log(`| ${work} | ${size} MB | ${seconds} s | ${peak} MB |`);
}

mkdirSync(folder, { recursive: true });
console.log("| Work | Input | Time | Peak memory |\n|---|---:|---:|---:|");
for (const nodeCount of [500, 5000]) {
  const [podCount, jobCount] = [30 * nodeCount, 10 * nodeCount];
  const nodes = await dump("nodes", "yaml", nodeCount, node);
  const onNodes = (/** @type {number} */ number) => pod(number, nodeCount);
  const [pods, jsonPods] = [
    await dump("pods", "yaml", podCount, onNodes),
    await dump("pods", "json", podCount, onNodes),
  ];
  const plan = `${program} plan ${MANIFEST} --nodes ${nodes}`;
  const cluster = `\`plan\`, ${nodeCount} nodes and ${podCount} Pods`;
  measure(`${cluster} in a YAML file`, pods, `${plan} --pods ${pods}`);
  measure(`${cluster} in JSON on stdin`, jsonPods, `cat ${jsonPods} | ${plan} --cluster -`);
  const jobs = await dump("jobs", "yaml", jobCount, rayJob);
  measure(`\`check\`, ${jobCount} RayJobs in a file`, jobs, `${program} check ${jobs}`);
  measure(`\`check\`, ${jobCount} RayJobs on stdin, as JSON`, jobs, `cat ${jobs} | ${program} check - --format json`);
  measure(`\`plan\`, ${jobCount} RayJobs that have ended`, jobs, `${program} plan ${jobs}`);
  const manifests = await dump("manifests", "yaml", nodeCount / 10, manifestOfJob);
  const runs = await dump("running", "yaml", nodeCount * OBJECTS_OF_RUN, running);
  const against = `against ${nodeCount / 10} manifests`;
  measure(`\`diff\`, ${jobCount} RayJobs ${against}`, jobs, `${program} diff ${jobs} ${manifests}`);
  const withPods = `${nodeCount} RayJobs with their clusters and ${podCount} Pods`;
  measure(`\`diff\`, ${withPods} on stdin, ${against}`, runs, `cat ${runs} | ${program} diff - ${manifests}`);
}
