import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";
import { BlockList, isIPv6, Socket } from "node:net";

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export const isLoopback = (host) => host === "localhost" || LOOPBACK.check(host, isIPv6(host) ? "ipv6" : "ipv4");

/** `connect` takes options, or a port and a host. Node's own callers pass these in an array. */
function hostOfConnection(...given) {
  const [first, second] = given.flat();
  return (typeof first === "object" ? first.host : typeof second === "string" && second) || "localhost";
}

/**
 * Makes each connection and lookup in this process throw before it starts, unless its host `isAllowed`. The caller
 * may catch that error, so the hosts are also kept in `refused`.
 */
export function guardNetwork(isAllowed) {
  const refused = [];
  const originals = [];
  function guard(owner, name, hostOf) {
    const original = owner[name];
    originals.push([owner, name, original]);
    function guarded(...given) {
      const host = hostOf(...given);
      if (isAllowed(host)) return original.apply(this, given);
      refused.push(host);
      throw new Error(`Tests may reach only loopback, not ${host}. Use a mock, or a server on 127.0.0.1.`);
    }
    owner[name] = guarded;
  }

  guard(Socket.prototype, "connect", hostOfConnection);
  for (const owner of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
    const lookups = Object.getOwnPropertyNames(owner).filter((name) => /^(lookup|resolve|reverse)/.test(name));
    for (const name of lookups) guard(owner, name, String);
  }
  syncBuiltinESMExports();

  function remove() {
    for (const [owner, name, original] of originals) owner[name] = original;
    syncBuiltinESMExports();
  }
  return { refused, remove };
}
