package job

// MeasureCount lets a test visit every measure.
const MeasureCount = measureCount
