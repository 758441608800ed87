#!/bin/sh
# Writes fresh secrets to .env, beside docker-compose.yml. It never replaces that file.
set -eu
cd "$(dirname "$0")/.."

key=$(openssl rand -base64 32)
postgres=$(openssl rand -hex 24)
nats=$(openssl rand -hex 24)

umask 077
set -o noclobber
printf 'ASSENT_KEYS=%s\nPOSTGRES_PASSWORD=%s\nNATS_PASSWORD=%s\n' "$key" "$postgres" "$nats" >.env
echo "Wrote $PWD/.env. Back it up: the conversations cannot be read without ASSENT_KEYS."
