# Read by the agent, and by everyone who runs diag on this machine. The agent's own credentials go in agent.env.
# Every key is optional. See settings.md and agent.md in /usr/share/doc/diag/docs.

clusters:
  - name: default
    # hadoop-conf: /etc/hadoop/conf
    # ca-file: /etc/diag/ca.pem
    # prometheus: http://prometheus.example.com:9090

agent:
  listen: 127.0.0.1:9748
  # keep: 30d
  # max-size: 10GiB

  # The pages show every user's jobs and SQL. To listen beyond loopback, set one of the first two.
  # web-config: /etc/diag/web.yaml
  # allow-anonymous: true
  # omit-sql: true
