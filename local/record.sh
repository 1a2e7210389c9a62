#!/usr/bin/env bash
# Starts llama-server on the file $GGUF, records it against the scripted Atlas and judge, and stops it.
# `make record-local` calls this from the project's folder. docs/local-models.md lists the variables.
set -euo pipefail

fail() {
  echo "record-local: $*" >&2
  exit 2
}

server=${LLAMA_SERVER:-llama-server}
address=127.0.0.1:${PORT:-8089}
gguf=${GGUF:-}
gguf=${gguf/#\~/$HOME}
[[ -n $gguf ]] || fail "name the model's file: make record-local GGUF=path/to/model.gguf"
[[ -f $gguf ]] || fail "$gguf: no such file"
command -v "$server" >/dev/null || fail "$server is not on the PATH; install llama.cpp, or set LLAMA_SERVER to its path"
command -v curl >/dev/null || fail "curl is not on the PATH; install it"
if curl -s --noproxy '*' --max-time 2 -o /dev/null "http://$address/"; then
  fail "something already answers at $address; stop it, or set PORT"
fi

# Without an alias the served id is the file's path, which would reach the cassettes.
name=$(basename "$gguf" .gguf)
name=${name//[ ,]/-}
options=(--alias "$name" --host "${address%:*}" --port "${address#*:}" --jinja -np 1 -c "${CONTEXT:-8192}" -n "${MAX_TOKENS:-1024}")
shopt -s nocasematch
if [[ -z ${TEMPLATE:-} && $name == smollm2* ]]; then
  TEMPLATE=local/smollm2-tools.jinja
fi
[[ -z ${TEMPLATE:-} ]] || options+=(--chat-template-file "$TEMPLATE")
read -ra extra <<<"${SERVER_FLAGS:-}"

log=$(mktemp)
# Job control gives the server a process group of its own, so that Ctrl-C reaches Rung alone and the call in flight is kept.
set -m
"$server" -m "$gguf" "${options[@]}" ${extra[@]+"${extra[@]}"} </dev/null >"$log" 2>&1 &
pid=$!
set +m
trap 'kill "$pid" 2>/dev/null || true; wait "$pid" 2>/dev/null || true; rm -f "$log"' EXIT

echo "record-local: loading $gguf" >&2
until curl -sf --noproxy '*' --max-time 2 -o /dev/null "http://$address/health"; do
  kill -0 "$pid" 2>/dev/null || fail "$server stopped before it was ready:"$'\n'"$(tail -n 15 "$log")"
  sleep 1
done

model=openai-compatible/$name
code=0
OPENAI_COMPATIBLE_BASE_URL=http://$address/v1 OPENAI_COMPATIBLE_API_KEY='' bin/rung run --mode "${RUNG_MODE:-live}" --model "$model" \
  --subordinate scripted/atlas --judges scripted/judge --concurrency 1 || code=$?
echo "record-local: to go on after an interruption, add RUNG_MODE=resume; to keep the run, \`bin/rung accept $model\`" >&2
exit "$code"
