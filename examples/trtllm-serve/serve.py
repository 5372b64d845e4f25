"""A toy inference server. Each step of its batch loop costs CPU time and yields a token to all."""

import argparse
import asyncio
import hashlib

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--port", type=int, required=True)
parser.add_argument("--max-batch-size", type=int, required=True)
options = parser.parse_args()

WEIGHTS, ACTIVATIONS = bytes(1_000_000), bytes(100_000)
waiting: list[tuple[asyncio.StreamWriter, list[bytes]]] = []


async def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
    writer.write(b"HTTP/1.0 200 OK\r\n\r\n")
    if path.startswith("/generate/"):
        waiting.append((writer, [b"token\n"] * int(path.rpartition("/")[2])))
    else:
        writer.close()


async def main() -> None:
    await asyncio.start_server(accept, "127.0.0.1", options.port)
    while True:
        await asyncio.sleep(0 if waiting else 0.001)
        if batch := waiting[: options.max_batch_size]:
            hashlib.sha256(WEIGHTS).digest()
        for writer, tokens in batch:
            hashlib.sha256(ACTIVATIONS).digest()
            writer.write(tokens.pop())
            if not tokens:
                waiting.remove((writer, tokens))
                writer.close()


asyncio.run(main())
