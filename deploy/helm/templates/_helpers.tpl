{{/* Short enough to take a suffix within Kubernetes' 63 characters. */}}
{{- define "diag.name" -}}
{{ ternary .Release.Name (printf "%s-diag" .Release.Name) (contains "diag" .Release.Name) | trunc 53 | trimSuffix "-" }}
{{- end }}

{{/* These two take a list: the root context, and the component. */}}
{{- define "diag.selector" -}}
app.kubernetes.io/name: diag
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "diag.labels" -}}
{{ include "diag.selector" . }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{- define "diag.pod" -}}
automountServiceAccountToken: false
# A Service's variables, such as DIAG_NODE_PORT, would be taken for settings.
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
{{- end }}

{{- define "diag.image" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{/* diag's config file. */}}
{{- define "diag.config" -}}
{{- range $key := list "listen" "data-dir" "web-config" "allow-anonymous" }}
  {{- if hasKey $.Values.agent.settings $key }}
    {{- fail (printf "agent.settings.%s is set by the chart: see the values access, service and persistence" $key) }}
  {{- end }}
{{- end }}
{{- $clusters := list }}
{{- range $i, $cluster := .Values.clusters }}
  {{- $entry := dict "name" $cluster.name }}
  {{- range $setting, $file := $cluster.files }}
    {{- $_ := set $entry $setting (printf "/etc/diag-files/%d-%s/%s" $i $setting ($file.key | default "") | clean) }}
  {{- end }}
  {{- $clusters = append $clusters (merge $entry ($cluster.settings | default dict)) }}
{{- else }}
  {{- fail "Name at least one cluster in the value clusters: values.yaml has an example" }}
{{- end }}
{{- toYaml (dict "clusters" $clusters "agent" .Values.agent.settings) }}
{{- end }}

{{/* A probe of a path. With a web config every route needs credentials, so only the port is tried. */}}
{{- define "diag.probe" -}}
{{- if (first .).Values.access.webConfigSecret -}}
tcpSocket: {port: http}
{{- else -}}
httpGet: {port: http, path: {{ last . }}}
{{- end }}
timeoutSeconds: 5
{{- end }}
