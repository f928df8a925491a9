name: ???
folder: runs/${rate}
steps:
- command: echo ${HOME} echo ${HOME} echo ${HOME} echo ${HOME} echo ${HOME} echo ${HOME} echo ${HOME}
    echo ${HOME} echo ${HOME} echo ${HOME} echo ${HOME} echo ${HOME} echo ${HOME} echo ${HOME} echo ${HOME}
    echo ${HOME} echo ${HOME} echo ${HOME} echo ${HOME} echo ${HOME} é
  kind: shell
  length: 261
- kind: wait
- command: "a\n${b}\n"
  kind: shell
  length: 7
- command: '${a}: #b'
  kind: shell
  length: 8
checked:
  command: ${oc.env:USER}
  kind: shell
service:
  address: ${host}
pair: ['${a}', 1]
options:
  text: \${a}
by_number:
  "1": ???
free:
  table:
    ${key}: ${value}
  texts: ['???', '${a}', "None", "none", "1e-400", 'x:1']
  mixed:
  - ???
  - {}
  - []
  - ${a}
  numbers: [5.0e-324, 0.30000000000000004, 1.0e+22, 0.0, -.inf]
note: "None"
day: '2024-02-29'
price: "1E-400"
rate: 0.001
resume: null
