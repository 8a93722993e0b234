-- For tests only: it listens on loopback, and anyone there may register.
run_as_root = true
data_path = ENV_PROSODY_FOLDER .. "/data"
certificates = ENV_PROSODY_FOLDER
log = { info = ENV_PROSODY_FOLDER .. "/log" }

interfaces = { "127.0.0.1" }
c2s_ports = { tonumber(ENV_PROSODY_PORT) }
network_settings = { nagle = false }

modules_enabled = { "disco", "ping", "register", "roster", "saslauth", "smacks", "tls" }
if ENV_PROSODY_RATE then
  modules_enabled = { "disco", "limits", "ping", "register", "roster", "saslauth", "smacks", "tls" }
  limits = { c2s = { rate = ENV_PROSODY_RATE } }
end
modules_disabled = { "s2s", "s2s_auth_certs" }
authentication = "internal_hashed"
allow_registration = true

VirtualHost "localhost"
