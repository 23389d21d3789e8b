apiVersion: 1
providers:
  - name: diag
    folder: diag
    type: file
    options:
      path: /usr/share/diag/dashboards/grafana
