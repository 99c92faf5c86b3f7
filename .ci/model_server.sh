# Source this from the repository's root, with the venv active and llama.cpp in .tools.
# It serves a small real model at $SENTIFORGE_TEST_SERVER until the shell exits.

stop_model_server() {
    kill "$model_server_pid" 2>/dev/null || true
    wait "$model_server_pid" 2>/dev/null || true
}

start_model_server() {
    local model=.tools/smollm2-135m-instruct-q8_0.gguf log=.tools/llama-server.log port
    local deadline
    [[ -f $model ]] || python .ci/convert_to_gguf.py "$model" || return 1

    port=$(python -c 'import socket
print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    # One thread, as the tests keep the other cores busy.
    .tools/bin/llama-server --model "$model" --host 127.0.0.1 --port "$port" --offline \
        --ctx-size 2048 --parallel 1 --threads 1 </dev/null >"$log" 2>&1 &
    model_server_pid=$!
    trap stop_model_server EXIT

    deadline=$((SECONDS + 60))
    until python -c 'import http.client, sys
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=5)
connection.request("GET", "/health")
sys.exit(connection.getresponse().status != 200)' "$port" 2>/dev/null; do
        if ((SECONDS > deadline)) || ! kill -0 "$model_server_pid" 2>/dev/null; then
            echo "llama-server did not start. The end of $log:" >&2
            tail -n 20 "$log" >&2
            return 1
        fi
        sleep 0.2
    done
    export SENTIFORGE_TEST_SERVER="http://127.0.0.1:$port/v1"
}

start_model_server
