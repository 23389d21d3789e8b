{{- $access := .Values.access }}
{{- if not (or $access.webConfigSecret $access.allowAnonymous) }}
  {{- fail "The agent's pages show every user's jobs and SQL. Set access.webConfigSecret to ask for credentials, or access.allowAnonymous=true to show them to whoever can reach the pod" }}
{{- end }}
{{- $name := include "diag.name" . }}
{{- $config := include "diag.config" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "diag.labels" (list . "agent") | nindent 4 }}
data:
  config.yaml: | {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "diag.labels" (list . "agent") | nindent 4 }}
spec:
  # A second agent on one database refuses to start.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "diag.selector" (list . "agent") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "diag.labels" (list . "agent") | nindent 8 }}
      annotations: {{ merge (dict "checksum/config" (sha256sum $config)) .Values.agent.podAnnotations | toJson }}
    spec:
      {{- include "diag.pod" . | nindent 6 }}
      securityContext: {{ toJson .Values.agent.podSecurityContext }}
      {{- range $key := list "hostAliases" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values.agent $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      containers:
        - name: agent
          {{- include "diag.image" . | nindent 10 }}
          args:
            - agent
            - --config=/etc/diag/config.yaml
            - --data-dir=/var/lib/diag
            - --listen=:9748
            {{- if $access.webConfigSecret }}
            - --web-config=/etc/diag-files/web/web.yaml
            {{- end }}
            {{- if $access.allowAnonymous }}
            - --allow-anonymous
            {{- end }}
          env: {{ toJson .Values.agent.env }}
          ports:
            - {name: http, containerPort: 9748}
          # An upgrade may migrate the database first.
          startupProbe:
            {{- include "diag.probe" (list . "/healthz") | nindent 12 }}
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            {{- include "diag.probe" (list . "/healthz") | nindent 12 }}
            periodSeconds: 30
          readinessProbe:
            {{- include "diag.probe" (list . "/readyz") | nindent 12 }}
          resources: {{ toJson .Values.agent.resources }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/diag}
            - {name: config, mountPath: /etc/diag, readOnly: true}
            {{- if $access.webConfigSecret }}
            - {name: web, mountPath: /etc/diag-files/web, readOnly: true}
            {{- end }}
            {{- range $i, $cluster := .Values.clusters }}
            {{- range $setting, $_ := $cluster.files }}
            - {name: cluster-{{ $i }}-{{ $setting }}, mountPath: /etc/diag-files/{{ $i }}-{{ $setting }}, readOnly: true}
            {{- end }}
            {{- end }}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: {{ .Values.persistence.existingClaim | default $name | quote }}}
        - name: config
          configMap: {name: {{ $name }}}
        {{- with $access.webConfigSecret }}
        - name: web
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- range $i, $cluster := .Values.clusters }}
        {{- range $setting, $file := $cluster.files }}
        - name: cluster-{{ $i }}-{{ $setting }}
          {{- if $file.secret }}
          secret:
            secretName: {{ quote $file.secret }}
          {{- else }}
          configMap:
            name: {{ quote $file.configMap }}
          {{- end }}
            {{- with $file.key }}
            items: [{key: {{ quote . }}, path: {{ quote . }}}]
            {{- end }}
        {{- end }}
        {{- end }}
