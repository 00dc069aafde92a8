# Sourced: the endpoints, and a curl client for them. (The openstack command takes 2 s a call.)
IDENTITY=http://127.0.0.1:5000/v3
IMAGE=http://127.0.0.1:9292
PLACEMENT=http://127.0.0.1:8778
COMPUTE=http://127.0.0.1:8774/v2.1
NETWORK=http://127.0.0.1:9696
ORCHESTRATION=http://127.0.0.1:8004/v1
METRIC=http://127.0.0.1:8041
METRIC_STORAGE=http://127.0.0.1:8989
VOLUME=http://127.0.0.1:8776/v3

# Sets TOKEN and PROJECT from the OS_* variables.
log_in() {
    local reply
    reply=$(jq -n '{auth: {
        identity: {methods: ["password"], password: {user: {
            name: env.OS_USERNAME, password: env.OS_PASSWORD, domain: {id: "default"}}}},
        scope: {project: {name: env.OS_PROJECT_NAME, domain: {id: "default"}}}}}' |
        curl -fsSi --json @- "$IDENTITY/auth/tokens" | tr -d '\r')
    TOKEN=$(sed -n 's/^x-subject-token: //Ip' <<<"$reply")
    PROJECT=$(tail -n1 <<<"$reply" | jq -er .token.project.id)
}

# api METHOD URL [JQ-EXPRESSION [JQ-ARGUMENT...]]: the expression makes the request body.
api() {
    local method=$1 url=$2 body=() reply
    shift 2
    [ $# = 0 ] || body=(--json "$(jq -n "$@")")
    reply=$(curl -sS --fail-with-body --max-time 120 -X "$method" "$url" "${body[@]}" \
        -H "X-Auth-Token: $TOKEN" -H "X-OpenStack-Nova-API-Version: ${NOVA_VERSION:-2.67}") ||
        { echo "$method $url: $reply" >&2; return 1; }
    printf '%s\n' "$reply"
}

# create KIND JQ-OBJECT: make something in Keystone, and print its id.
create() { api POST "$IDENTITY/${1}s" "{$1: $2}" | jq -er ".$1.id"; }

# register NAME TYPE URL [INTERNAL-URL]: put a service into the catalog.
register() {
    local service interface url
    service=$(create service "{name: \"$1\", type: \"$2\"}")
    for interface in public internal admin; do
        [ "$interface" = internal ] && url=${4:-$3} || url=$3
        create endpoint "{service_id: \"$service\", interface: \"$interface\", url: \"$url\",
            region_id: env.OS_REGION_NAME}" >/dev/null
    done
}
