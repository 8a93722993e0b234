-- Prosody 0.12 for one UWM agent and its clients. docker-compose.yml sets the ENV_ values.

data_path = ENV_PROSODY_DATA
certificates = ENV_PROSODY_DATA .. "/certs"
log = { { levels = { min = "warn" }, to = "console", timestamps = true } }

interfaces = { ENV_LISTEN_ON }
c2s_ports = { tonumber(ENV_XMPP_PORT) }
c2s_require_encryption = true
c2s_stanza_size_limit = 262144 -- must stay above limits.stanza_size in uwm.toml
network_settings = { nagle = false } -- or the second of two replies waits about 40 ms

-- Left out on purpose: "register", so that only add-client makes accounts, and "limits", whose
-- stock 10 kB/s would hold the agent to a few messages a second.
modules_enabled = { "disco", "ping", "roster", "saslauth", "smacks", "tls" }
modules_disabled = { "s2s", "s2s_auth_certs" }
allow_registration = false
authentication = "internal_hashed"

VirtualHost(ENV_XMPP_DOMAIN)
