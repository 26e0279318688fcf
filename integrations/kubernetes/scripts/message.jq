# The message of a node's condition, from a report of flopcheck and the $line that sums it up.

def fix:
  if .code | IN("regression", "device-vanished") then
    "repair the node or undo the change; to accept it, run `kubectl label node \(env.NODE) flopcheck/due=baseline --overwrite`"
  else .fix end;

def changes:
  [.comparison.differences[]? | "\(.what) from \(.before) to \(.after)"][:3]
  | if . == [] then "" else " Changed since the baseline: \(join("; "))." end;

changes as $changes
| if .exit_code == 0 then
  [$line, (.findings[] | select(.severity == "warn" or .code == "gpu-not-allocated") | "\(.code): \(.summary).")]
  | join(" ")
else
  first((.findings[] | select(.summary as $summary | $line | contains($summary))
    | "\($line). Seen: \(.evidence[:600]).\($changes[:300]) Fix: \(fix)."), $line)
end
