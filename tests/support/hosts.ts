// Web servers on 127.0.0.1, started for one test.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { basename, join } from "node:path";
import { findOnPath } from "../../scripts/run.mjs";
import { needs } from "./command";
import { test as base, expect, scratch } from "./page";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer());
  const ports = await Promise.all(servers.map(listen));
  for (const server of servers) await once(server.close(), "close");
  return ports;
}

const originOf = (port) => `http://127.0.0.1:${port}`;

/** Answers as a host with byte ranges does. */
export function serveBytes(request, response, bytes, headers = {}) {
  const [start, last] = request.headers.range?.match(/\d+/g).map(Number) ?? [];
  if (start === undefined) return response.writeHead(200, headers).end(bytes);
  if (start >= bytes.length) return response.writeHead(416).end();
  const body = bytes.subarray(start, last + 1);
  const range = `bytes ${start}-${start + body.length - 1}/${bytes.length}`;
  response
    .writeHead(206, { "Content-Range": range, "Content-Length": body.length, ...headers })
    .end(body);
}

export const test = base.extend({
  hosts: async ({ browserName: _ }, use) => {
    const stops = [];
    const start = async (program, args, port) => {
      const child = spawn(program, args, { stdio: "ignore" });
      stops.push(() => child.kill());
      await expect.poll(() => fetch(originOf(port)).then(Boolean, () => false)).toBe(true);
    };
    await use({
      /** `root` under a sub-path with gzip on, and on two more origins: with CORS and without. */
      async nginx(root) {
        const nginx = findOnPath("nginx") ?? "/usr/sbin/nginx";
        needs(existsSync(nginx), "nginx");
        const [own, open, closed] = await freePorts(3);
        const [config, log] = [scratch("nginx/conf"), scratch("nginx/log")];
        const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        writeFileSync(
          config,
          `daemon off; master_process off; pid pid; events {}
          http {
            ${temporary.map((kind) => `${kind}_temp_path tmp;`).join(" ")}
            types { text/html html; text/javascript js; text/css css; text/xml xml; }
            default_type application/octet-stream;
            gzip on; gzip_types *;
            log_format sent '$uri $status $body_bytes_sent'; access_log "${log}" sent;
            server { listen 127.0.0.1:${own}; location /group/perf/ { alias "${root}/"; } }
            server { listen 127.0.0.1:${open}; root "${root}"; add_header Access-Control-Allow-Origin *; }
            server { listen 127.0.0.1:${closed}; root "${root}"; }
          }`,
        );
        await start(nginx, ["-p", scratch("nginx"), "-e", "stderr", "-c", config], own);
        return {
          site: `${originOf(own)}/group/perf/`,
          withCors: `${originOf(open)}/`,
          withoutCors: `${originOf(closed)}/`,
          bytesSent: (name) =>
            readFileSync(log, "utf8")
              .split("\n")
              .filter((line) => line.includes(name))
              .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0),
        };
      },

      /** It ignores ranges. */
      async python(root) {
        needs(findOnPath("python3"), "python3");
        const [port] = await freePorts(1);
        await start(
          "python3",
          ["-m", "http.server", port, "--bind", "127.0.0.1", "--directory", root],
          port,
        );
        return `${originOf(port)}/`;
      },

      /** Serves one file over HTTPS, with a certificate that nobody knows yet. */
      async secure(file) {
        needs(findOnPath("openssl"), "openssl");
        const [key, certificate] = [scratch("key.pem"), scratch("certificate.pem")];
        const request = `req -x509 -newkey ed25519 -nodes -subj /CN=test
          -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE`.split(/\s+/);
        execFileSync("openssl", [...request, "-keyout", key, "-out", certificate], {
          stdio: "pipe",
        });
        const server = createSecureServer(
          { key: readFileSync(key), cert: readFileSync(certificate) },
          (request, response) => serveBytes(request, response, readFileSync(file)),
        );
        stops.push(() => server.close().closeAllConnections());
        return {
          address: `https://127.0.0.1:${await listen(server)}/${basename(file)}`,
          certificate,
        };
      },

      /** Serves `root` to any origin, unless `interfere` answers first and returns something. */
      async faulty(root, interfere) {
        const server = createServer((request, response) => {
          response.setHeader("Access-Control-Allow-Origin", "*");
          const path = join(root, request.url);
          const bytes = existsSync(path) && !path.endsWith("/") ? readFileSync(path) : undefined;
          if (interfere(request, response, bytes)) return;
          if (bytes) serveBytes(request, response, bytes);
          else response.writeHead(404).end();
        });
        stops.push(() => server.close().closeAllConnections());
        return `${originOf(await listen(server))}/`;
      },
    });
    for (const stop of stops) stop();
  },
});

export function link(page, ...addresses) {
  return `${page}#${addresses.map((address) => `url=${encodeURIComponent(address)}`).join("&")}`;
}
