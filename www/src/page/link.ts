import { httpAddress } from "../host/transfer";
import { open } from "./opening";
import { fail } from "./store";

export function followAddress(): void {
  const follow = () => {
    const urls = new URLSearchParams(location.hash.slice(1)).getAll("url");
    try {
      const addresses = urls.map((url) => httpAddress(url, location.href).href);
      if (addresses.length > 0) open({ files: [], addresses });
    } catch (error) {
      fail(error as Error);
    }
  };
  addEventListener("hashchange", follow);
  follow();
}
